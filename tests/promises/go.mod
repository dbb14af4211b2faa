module promises

go 1.20

require gotrace v0.0.0

replace gotrace => ../../go
