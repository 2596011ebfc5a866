// Package historytest tests history through the real binary.
package historytest
