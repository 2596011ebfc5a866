//go:build !linux

package forgetest

import "syscall"

func unprivileged() *syscall.SysProcAttr { return nil }
