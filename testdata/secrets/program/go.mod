module billing

go 1.21

require golang.org/x/net/idna v0.0.0

replace golang.org/x/net/idna => ./idna
