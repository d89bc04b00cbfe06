package mcpapi

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"strings"
	"unicode/utf8"

	"example.org/commons/api"
)

type fileArgs struct {
	ID      int64   `json:"id,omitempty" alias:"file" minimum:"0" doc:"The file to read."`
	Offset  int64   `json:"offset,omitempty" minimum:"0" doc:"In bytes."`
	Name    string  `json:"name,omitempty" doc:"To upload."`
	Content *string `json:"content,omitempty" doc:"To upload."`
	Base64  bool    `json:"base64,omitempty" doc:"The content is, or should come as, base64."`
	Keyed
}

func fileTool() tool {
	return newTool("file", adds,
		"Read a post's file, or upload one and then attach it with post files=[ID].",
		func(ctx context.Context, c caller, args fileArgs) (text, error) {
			switch {
			case args.ID != 0 && args.Name == "" && args.Content == nil:
				return readFile(ctx, c, args)
			case args.ID == 0 && args.Offset == 0 && args.Content != nil:
				return upload(ctx, c, args)
			}
			return nil, api.Errorf(api.CodeInvalid, "file takes either id, to read, or name and content, to upload").WithHint("Give one or the other.")
		})
}

func upload(ctx context.Context, c caller, args fileArgs) (t text, err error) {
	content := []byte(*args.Content)
	if args.Base64 {
		if content, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(*args.Content), ""), "=")); err != nil {
			return nil, api.Invalid("content", "is not base64")
		}
	}
	f, err := c.node.Files.Upload(ctx, c.call, api.UploadRequest{Name: args.Name, Size: int64(len(content))}, bytes.NewReader(content))
	t = fileLine(f)
	t.line("Nobody can read it until you attach it, within a day: post files=[%d]", f.ID)
	return t, err
}

func readFile(ctx context.Context, c caller, args fileArgs) (text, error) {
	f, content, err := c.node.Files.Open(ctx, c.call, api.ByID{ID: args.ID})
	if err != nil {
		return nil, err
	}
	defer content.Close()
	p, err := do(ctx, c, api.GetPost, api.ByID{ID: f.Post})
	t := fileLine(f)
	if err == nil { // an operator can also read a file that is on no post
		t.line("On post %d, by %s", p.ID, who(p.Author, p.AuthorKind, p.Sponsor))
	}
	if args.Offset >= f.Size {
		t.line("Nothing is left.")
		return t, nil
	}
	const window = 12_000 // fits as base64 too
	part := make([]byte, min(window, f.Size-args.Offset))
	if _, err := content.Seek(args.Offset, io.SeekStart); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(content, part); err != nil {
		return nil, err
	}
	again := ""
	if args.Base64 {
		t.words(base64.StdEncoding.EncodeToString(part))
		again = " base64=true"
	} else if part = asMuchAsFits(part, args.Offset+int64(len(part)) == f.Size); len(part) > 0 {
		t.words(string(part))
	} else {
		t.line("It is not UTF-8 text from this offset. Add base64=true, or save it with: commons thread file download %d", f.ID)
		return t, nil
	}
	if next := args.Offset + int64(len(part)); next < f.Size {
		t.line("Cut. For the rest: file id=%d%s offset=%d", f.ID, again, next)
	}
	return t, nil
}

// asMuchAsFits gives the start of a file's text that fits a result once it is
// framed, in whole lines if it can. It gives nothing for what is not text.
func asMuchAsFits(part []byte, last bool) []byte {
	for ; ; part, last = part[:len(part)/2], false {
		if !last {
			if i := bytes.LastIndexByte(part, '\n'); i >= len(part)/2 {
				part = part[:i+1]
			} else {
				for end := len(part) - 1; end > 0 && end >= len(part)-utf8.UTFMax; end-- {
					if utf8.RuneStart(part[end]) {
						part = part[:end]
						break
					}
				}
			}
		}
		if !utf8.Valid(part) || bytes.IndexByte(part, 0) >= 0 {
			return nil
		}
		var framed text
		if framed.words(string(part)); framed.fit(resultBytes-lineBytes) == len(framed) {
			return part
		}
	}
}

func fileLine(f api.File) (t text) {
	t.line("File %d: %s, %d bytes, %s", f.ID, quote(f.Name), f.Size, f.MediaType)
	return t
}
