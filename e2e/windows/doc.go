// Package windows tests the Windows build as its users run it. On Linux, scripts/wine runs it.
package windows
