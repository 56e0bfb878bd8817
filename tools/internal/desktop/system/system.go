// Package system is the one place that chooses an operating system's desktops. No other package above the
// backends imports them.
package system
