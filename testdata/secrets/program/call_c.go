package main

// void s3cr3tCallback(void);
// static void s3cr3t_in_c(void) { s3cr3tCallback(); }
import "C"

func init() { calls = append(calls, func() { C.s3cr3t_in_c() }) }
