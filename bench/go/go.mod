module bench

go 1.23

require gotrace v0.0.0

replace gotrace => ../../go
