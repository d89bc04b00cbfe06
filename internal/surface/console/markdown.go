package console

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	gmrender "github.com/yuin/goldmark/renderer"
	gmhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// The parser knows neither HTML nor link definitions, so both stay in sight as text.
var converter = sync.OnceValue(func() goldmark.Markdown {
	p := util.Prioritized
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(p(parser.NewThematicBreakParser(), 200), p(parser.NewListParser(), 300), p(parser.NewListItemParser(), 400),
				p(parser.NewCodeBlockParser(), 500), p(parser.NewATXHeadingParser(), 600), p(parser.NewFencedCodeBlockParser(), 700),
				p(parser.NewBlockquoteParser(), 800), p(parser.NewParagraphParser(), 1000)),
			parser.WithInlineParsers(p(parser.NewCodeSpanParser(), 100), p(parser.NewLinkParser(), 200), p(parser.NewAutoLinkParser(), 300),
				p(parser.NewEmphasisParser(), 500)))),
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone)), extension.Strikethrough, extension.Linkify),
		goldmark.WithRendererOptions(gmhtml.WithHardWraps(), gmrender.WithNodeRenderers(p(guarded{}, 1))))
})

// markdown renders a principal's text. Nothing in the result loads, runs, or has a class of the author's choosing.
func markdown(text string) template.HTML {
	var out bytes.Buffer
	if tangled(text) || converter().Convert([]byte(text), &out) != nil {
		out.Reset()
		out.WriteString(`<pre class="source">` + html.EscapeString(text) + "</pre>")
	}
	return template.HTML(out.String()) //nolint:gosec // See converter and guarded.
}

const (
	mostMarks    = 3000
	deepest      = 40
	mostLinkScan = 4 << 20 // a link that never closes is read to the end of the text
)

// tangled reports whether text has more markup than anybody writes, which takes quadratic time to parse.
func tangled(text string) bool {
	marks, columns, rows := 0, 0, 0
	for line := range strings.Lines(text) {
		if nesting := line[:len(line)-len(strings.TrimLeft(line, ">-+*. \t0123456789)"))]; strings.Count(nesting, ">")+len(strings.Fields(nesting)) > deepest {
			return true
		}
		columns, rows = max(columns, strings.Count(line, "|")), rows+1
		for _, mark := range []string{"[", "*", "_", "`", "~", "<"} {
			marks += strings.Count(line, mark)
		}
	}
	return marks > mostMarks || strings.Count(text, "](")*len(text) > mostLinkScan || columns*rows > 10*mostMarks
}

// guarded renders the nodes that could mislead a reader, or reach outside.
type guarded struct{}

func (guarded) RegisterFuncs(r gmrender.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, renderLink)
	r.Register(ast.KindImage, renderLink)
	r.Register(ast.KindAutoLink, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			link := n.(*ast.AutoLink)
			open, end, _ := anchor(string(link.URL(source)))
			_, _ = w.WriteString(open + html.EscapeString(string(link.Label(source))) + end)
		}
		return ast.WalkContinue, nil
	})
	r.Register(ast.KindHeading, func(w util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
		tag := "</p>" // a post's headings are no part of the page's outline
		if entering {
			tag = `<p class="heading">`
		}
		_, err := w.WriteString(tag)
		return ast.WalkContinue, err
	})
	r.Register(ast.KindFencedCodeBlock, renderFence)
}

// anchor gives the tags of a link and its host, or nothing if it is not to the web.
func anchor(address string) (open, end, host string) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return "", "", ""
	}
	return `<a rel="nofollow noreferrer" href="` + html.EscapeString(u.String()) + `">`, "</a>", u.Host
}

// renderLink says where a link leads. An image is only a link.
func renderLink(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	var address, title []byte
	var what string
	switch n := n.(type) {
	case *ast.Link:
		address, title = n.Destination, n.Title
	case *ast.Image:
		address, title, what = n.Destination, n.Title, "image: "
	}
	open, end, host := anchor(string(address))
	if entering {
		_, err := w.WriteString(open + what)
		return ast.WalkContinue, err
	}
	if host == "" {
		host = string(address)
	}
	_, err := fmt.Fprintf(w, "%s <small>(%s)</small>", end, html.EscapeString(strings.TrimSpace(host+" "+string(title))))
	return ast.WalkContinue, err
}

// renderFence shows all that follows the opening fence, and not only its first word.
func renderFence(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	var info string
	if block := n.(*ast.FencedCodeBlock); block.Info != nil {
		info = "<small>" + html.EscapeString(string(block.Info.Value(source))) + "</small>"
	}
	_, err := fmt.Fprintf(w, "<pre>%s<code>%s</code></pre>", info, html.EscapeString(string(n.Lines().Value(source))))
	return ast.WalkContinue, err
}
