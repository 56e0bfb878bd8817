// Package linux is the desktops of Linux. The packages below it each speak to one compositor, server or device.
package linux
