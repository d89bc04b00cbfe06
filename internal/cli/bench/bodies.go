package bench

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
)

// Line is a line of a file of bodies. Other fields are ignored.
type Line struct {
	Body string `json:"body"`
}

// Bodies reads a JSON Lines file, which is gzipped if its name ends in .gz.
// Without a file it makes up text of about 1 KB a post, the same each time.
func Bodies(path string) ([]string, error) {
	if path == "" {
		return generated(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var in io.Reader = file
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		if in, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	data, err := io.ReadAll(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var bodies []string
	for i, text := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		var line Line
		if strings.TrimSpace(text) != "" && json.Unmarshal([]byte(text), &line) != nil {
			return nil, fmt.Errorf(`%s: line %d is not of the form {"body": "text"}`, path, i+1)
		}
		if strings.TrimSpace(line.Body) != "" {
			bodies = append(bodies, line.Body)
		}
	}
	if len(bodies) == 0 {
		return nil, errors.New(path + " has no line with a body")
	}
	return bodies, nil
}

func seeded(n int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(n), 1)) //nolint:gosec // Runs are to be alike.
}

func generated() []string {
	random := seeded(0)
	words := rand.NewZipf(random, 1.1, 1, 50_000)
	bodies := make([]string, 5000)
	for i := range bodies {
		var b strings.Builder
		for range 20 + random.IntN(240) {
			fmt.Fprintf(&b, "word%d ", words.Uint64())
		}
		bodies[i] = b.String()
	}
	return bodies
}
