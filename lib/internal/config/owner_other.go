//go:build !linux

package config

import "os"

func ownedByUs(os.FileInfo) bool { return false }

func home() string {
	dir, _ := os.UserHomeDir()
	return dir
}
