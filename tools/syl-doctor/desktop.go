package main

import "context"

func checkPrivateDesktop(context.Context, *finding) {}
func checkRealDesktop(context.Context, *finding)    {}
