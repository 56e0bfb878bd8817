//go:build !linux

package sandbox

import "os"

// No job starts on this system, where passing it its files is unavailable.

func shareWithStandIn([]*os.File) {}

func pidOf(*os.File) int { return 0 }
