package main

import "C"

//export s3cr3tCallback
func s3cr3tCallback() { nap() }
