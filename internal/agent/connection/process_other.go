//go:build !linux && !darwin

package connection

import "errors"

func process(int) (parent int, started string, err error) { return 0, "", errors.ErrUnsupported }
