package mcpapi

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"example.org/commons/api"
)

// The SDK runs all of a batch's messages at once, and builds a value for
// whatever a message holds. Either takes many times the bytes that were sent.
const (
	mostMessages = 16
	mostDepth    = 32
	mostValues   = 20_000
)

// checkSize refuses a request that would cost too much to take apart. It keeps nothing of it.
func checkSize(body []byte) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for values := 0; values <= mostValues; {
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil { // the SDK's parser might read on, past what has been counted
			return api.Errorf(api.CodeMalformed, "the request is not JSON").WithHint("Send one JSON-RPC message.")
		}
		if kind := token.Kind(); kind != '}' && kind != ']' {
			values++
		}
		if dec.StackDepth() > mostDepth {
			return api.Errorf(api.CodeTooLarge, "the request is nested deeper than the limit of %d levels", mostDepth).WithHint("Send only the tool's own fields.")
		}
		if dec.StackDepth() == 0 {
			continue
		}
		if kind, length := dec.StackIndex(1); kind == '[' && length > mostMessages {
			return api.Errorf(api.CodeTooLarge, "the batch has more than the limit of %d messages", mostMessages).WithHint("Send each message by itself.")
		}
	}
	return api.Errorf(api.CodeTooLarge, "the request has more than the limit of %d names and values", mostValues).WithHint("Send less at a time.")
}
