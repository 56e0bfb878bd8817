// Command empty does nothing, which is the least that a call of any Go program costs.
package main

func main() {}
