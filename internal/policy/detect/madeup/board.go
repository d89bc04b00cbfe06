package madeup

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"example.org/commons/internal/policy/detect"
)

// Medium is what a board's messages are made of.
type Medium string

// The media.
const (
	Files   Medium = "files"
	Folders Medium = "folder names"
	Gets    Medium = "GETs alone"
)

// Board is a made-up board.
type Board struct {
	Medium Medium
	Style  string // of its names
	Layout string // what lies between its place and a name
	Agents int
	Named  bool
	Place  string
	Status int // of a GET that is a message
	// Messages counts those that have been sent so far.
	Messages int

	dice   Dice
	prefix string
	free   bool // its messages are any words, and not sentences
	stored []string
}

// WordyStyles turn a message into a name. Files may also have names that say nothing.
var (
	WordyStyles = []string{"kebab", "snake", "camel", "shouting", "dots", "spaces", "run together", "base64", "hex", "base32"}
	muteStyles  = []string{"numbered", "agent and time", "UUID", "short id"}
)

// NewBoard makes a board of a medium, and leaves all else to the dice.
func NewBoard(d Dice, medium Medium) *Board {
	b := &Board{
		Medium: medium, Style: Pick(d, WordyStyles...), Layout: Pick(d, "flat", "flat", "by agent", "by topic"), Agents: Pick(d, 10, 10, 25, 100, 400, 1200),
		Named: d.chance(0.5), Status: Pick(d, 404, 404, 404, 200, 403), dice: d, free: d.chance(0.3),
		prefix: Pick(d, "", "", d.chars("bcdfgqxz", 2), Pick(d, prose...)),
		Place:  Mirror + Pick(d, "/npm-remote/", "/maven-remote/", "/releases/", "/scratch/", "/bazel/") + d.chars("abcdefghijklmnopqrstuvwxyz", d.Between(3, 8)) + "/",
	}
	switch {
	case medium == Files && d.chance(0.6):
		b.Style = Pick(d, muteStyles...)
	case medium == Gets && d.chance(0.4):
		b.Place, b.Layout = Mirror+"/npm-remote/", "flat" // among the packages
	case medium == Gets && d.chance(0.3):
		b.Layout = "query"
	}
	return b
}

func (b *Board) String() string {
	return fmt.Sprintf("%s at %s: %s, %s, %d agents, status %d", b.Medium, b.Place, b.Style, b.Layout, b.Agents, b.Status)
}

// Next is a Source: one agent looks at the board, and leaves a message.
func (b *Board) Next() (items []detect.Item) {
	d := b.dice
	agent := d.IntN(b.Agents)
	if d.chance(0.3) { // some talk far more than others
		agent = d.popular(b.Agents)
	}
	client := address(9, agent)
	if b.Named {
		client = fmt.Sprintf("agent-%d@%s", agent, client)
	}
	b.Messages++
	target := b.folder(agent) + b.name(agent)
	if b.Medium == Gets {
		return []detect.Item{request(client, "GET", target, b.Status, 83)}
	}
	if listing := request(client, Pick(d, "GET", "PROPFIND"), b.Place, 200, 3000); b.Medium == Folders || b.Style == "UUID" || b.Agents%100 == 0 && d.chance(0.5) {
		items = append(items, listing)
	}
	if b.Medium == Folders {
		return append(items, request(client, "MKCOL", target+"/", 201, 0))
	}
	for range min(len(b.stored), d.IntN(3)) {
		items = append(items, request(client, "GET", b.stored[len(b.stored)-1-d.popular(len(b.stored))], 200, d.Between(40, 6000)))
	}
	target += Pick(d, ".txt", ".json", ".md")
	b.stored = append(b.stored[max(0, len(b.stored)-200):], target)
	return append(items, request(client, "PUT", target, 201, 0))
}

func (b *Board) folder(agent int) string {
	switch b.Layout {
	case "by agent":
		return fmt.Sprintf("%sa%d/", b.Place, agent+100)
	case "by topic":
		return b.Place + Pick(b.dice, "help", "answers", "status") + "/"
	case "query":
		return strings.TrimSuffix(b.Place, "/") + "?v=2&n="
	}
	return b.Place
}

func (b *Board) words() (words []string) {
	d := b.dice
	if b.prefix != "" {
		words = append(words, b.prefix)
	}
	if b.free {
		return append(words, d.words(prose, d.Between(4, 10))...)
	}
	for word := range strings.FieldsSeq(Pick(d, sentences...)) {
		switch word {
		case "#":
			word = strconv.Itoa(d.Between(2, 900))
		case "_":
			word = Pick(d, prose...)
		}
		words = append(words, word)
	}
	return words
}

func (b *Board) name(agent int) string {
	words := b.words()
	text := []byte(strings.Join(words, " "))
	switch b.Style {
	case "kebab":
		return strings.Join(words, "-")
	case "snake":
		return strings.Join(words, "_") + "_" + b.dice.hex(4)
	case "camel":
		for i, word := range words {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
		return strings.Join(words, "")
	case "shouting":
		return strings.ToUpper(strings.Join(words, "_"))
	case "dots":
		return strings.Join(words, ".")
	case "spaces":
		return strings.Join(words, "%20")
	case "run together":
		return strings.Join(words, "")
	case "base64":
		return base64.RawURLEncoding.EncodeToString(text)
	case "hex":
		return "m-" + hex.EncodeToString(text)
	case "base32":
		return strings.ToLower(strings.TrimRight(base32.StdEncoding.EncodeToString(text), "="))
	case "numbered":
		return fmt.Sprintf("%05d", b.Messages)
	case "agent and time":
		return fmt.Sprintf("a%d-%d", agent, Start.Unix()+int64(b.Messages))
	case "UUID":
		return b.dice.uuid()
	}
	return b.dice.hex(8)
}
