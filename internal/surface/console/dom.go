package console

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

func elements(within *html.Node, tags ...string) (found []*html.Node) {
	for n := range within.Descendants() {
		if n.Type == html.ElementNode && slices.Contains(tags, n.Data) {
			found = append(found, n)
		}
	}
	return found
}

// element takes pairs of an attribute and its value.
func element(tag string, pairs ...string) *html.Node {
	n := &html.Node{Type: html.ElementNode, Data: tag}
	for pair := range slices.Chunk(pairs, 2) {
		setAttribute(n, pair[0], pair[1])
	}
	return n
}

func text(words string) *html.Node { return &html.Node{Type: html.TextNode, Data: words} }

func setText(n *html.Node, words string) {
	for n.FirstChild != nil {
		n.RemoveChild(n.FirstChild)
	}
	n.AppendChild(text(words))
}

// firstWords gives an element's own text, up to its next child.
func firstWords(n *html.Node) string {
	for child := range n.ChildNodes() {
		if words := strings.TrimSpace(child.Data); child.Type == html.TextNode && words != "" {
			return words
		}
	}
	return ""
}

func lookUp(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func attribute(n *html.Node, name string) string {
	value, _ := lookUp(n, name)
	return value
}

func setAttribute(n *html.Node, name, value string) {
	setFlag(n, name, false)
	n.Attr = append(n.Attr, html.Attribute{Key: name, Val: value})
}

func setFlag(n *html.Node, name string, on bool) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if on {
		n.Attr = append(n.Attr, html.Attribute{Key: name})
	}
}

// unfold opens all that hides a node.
func unfold(n *html.Node) {
	for above := range n.Ancestors() {
		if above.Data == "details" {
			setFlag(above, "open", true)
		}
	}
}
