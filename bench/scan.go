package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// madeUpLog writes a log the first time that it is asked for.
func (o *options) madeUpLog(ctx context.Context, allNew bool) (string, error) {
	path := filepath.Join(o.dir, fmt.Sprintf("all-new-%t.log", allNew))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return path, nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	cmd := command(ctx, "go", "run", "-C", "..", "./internal/cli/scan/madeuplog", "-lines", strconv.Itoa(o.lines), "-all-new="+strconv.FormatBool(allNew))
	cmd.Stdout = file
	return path, cmd.Run()
}

func (o *options) scanByCommons(allNew bool) system {
	return o.scanner("Commons", allNew, `"requests":(\d+)`, func(ctx context.Context, log string) *exec.Cmd {
		return command(ctx, o.commons, "scan", "--json", log)
	})
}

func (o *options) scanByGoAccess() system {
	return o.scanner("GoAccess", false, `"valid_requests": *(\d+)`, func(ctx context.Context, log string) *exec.Cmd {
		return command(ctx, "goaccess", log, "--no-global-config", "--log-format=COMBINED", "--no-progress", "--output=json")
	})
}

// scanner times a program that reads a log, and checks that it says it has read every line.
func (o *options) scanner(name string, allNew bool, read string, program func(context.Context, string) *exec.Cmd) system {
	return system{name, func(ctx context.Context) ([]figure, error) {
		log, err := o.madeUpLog(ctx, allNew)
		if err != nil {
			return nil, err
		}
		cmd, began := program(ctx, log), time.Now()
		out, err := cmd.Output()
		took := time.Since(began)
		if err != nil {
			return nil, err
		}
		lines, err := numberIn(out[:min(len(out), 1000)], read)
		if err != nil {
			return nil, err
		}
		if int(lines) != o.lines {
			return nil, fmt.Errorf("it read %.0f lines of %d", lines, o.lines)
		}
		peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
		if runtime.GOOS == "darwin" { // it counts bytes
			peak /= 1024
		}
		busy := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		return []figure{
			{"lines", lines / took.Seconds(), "a second"},
			{"time", took.Seconds(), "s"},
			{"CPU time", busy.Seconds(), "s"},
			{"memory, at the peak", peak, "MiB"},
		}, nil
	}}
}
