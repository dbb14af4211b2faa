module tests

go 1.19

require gotrace v0.0.0

replace gotrace => ../../go
