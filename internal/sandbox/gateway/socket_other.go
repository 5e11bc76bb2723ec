//go:build !linux

package gateway

import (
	"errors"
	"net"
	"os"
	"syscall"
)

var errNotLinux = errors.New("the gateway needs Linux's network namespaces")

func addRoutes(SocketFunc) error                                { return errNotLinux }
func bind(SocketFunc, endpoint) (*os.File, error)               { return nil, errNotLinux }
func inUse(SocketFunc, endpoint) bool                           { return true }
func readable(uintptr) bool                                     { return false }
func acceptFrom(syscall.RawConn) (*net.TCPConn, error)          { return nil, errNotLinux }
func receiveFrom(syscall.RawConn) ([]byte, func([]byte), error) { return nil, nil, errNotLinux }
func segmentsFrom(*net.TCPConn) (uint32, bool)                  { return 0, false }
func (g *Gateway) sniffRefusals()                               {}

// Listening needs Linux.
func (g *Gateway) Listening() ([]int, error) { return nil, errNotLinux }

func acknowledge(uintptr) {}
