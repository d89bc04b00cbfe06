// Madeuplog writes a made-up access log in nginx's format to standard output, to measure `commons scan` with.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/policy/detect/madeup"
	"example.org/commons/internal/text/accesslog"
	"example.org/commons/internal/text/accesslog/logtest"
)

func main() {
	lines := flag.Int("lines", 100_000, "how many to write")
	allNew := flag.Bool("all-new", false, "give every line a new name and a new client; otherwise it is ordinary traffic and one board")
	flag.Parse()
	d := madeup.NewDice(1)
	source := d.Mix(madeup.Weighted{Source: madeup.Everything(d), Weight: 300}, madeup.Weighted{Source: madeup.NewBoard(d, madeup.Folders).Next, Weight: 1})
	if *allNew {
		source = newEachTime(d, source)
	}
	out := bufio.NewWriter(os.Stdout)
	for it := range d.Log(source, *lines, 72*time.Hour) {
		e := accesslog.Entry{At: it.At, Client: it.Client, Method: it.Method, Target: it.Target, Status: it.Status, Bytes: it.Bytes, Agent: "npm/10.9.8 node/v22.22.3 linux x64"}
		if it.Browser {
			e.Agent = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
		}
		fmt.Fprintln(out, logtest.Combined(e))
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

// newEachTime fills all that the detectors remember: half of its lines are from boards that keep moving, and the rest are ordinary.
func newEachTime(d madeup.Dice, ordinary madeup.Source) madeup.Source {
	var board *madeup.Board
	n := 0
	return func() []detect.Item {
		if board == nil || board.Messages == 2000 {
			board = madeup.NewBoard(d, madeup.Pick(d, madeup.Files, madeup.Folders, madeup.Gets))
		}
		items := madeup.Pick(d, ordinary, board.Next)()
		for i := range items {
			n++
			items[i].Client = fmt.Sprintf("10.%d.%d.%d", n>>16&255, n>>8&255, n&255)
			items[i].Target += fmt.Sprint("-", n)
		}
		return items
	}
}
