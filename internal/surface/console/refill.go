package console

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// refill puts a refused form back on its finished page: open, as it was filled in, and with the error
// beside its field. Working on the whole page, it serves every form, and no template need know of it.
func refill(page []byte, r *refusal) ([]byte, error) {
	doc, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return nil, err
	}
	main := elements(doc, "main")[0]
	forms := elements(main, "form")
	i := slices.IndexFunc(forms, r.isOf)
	if i < 0 {
		return page, nil // its banner has the error, and the words
	}
	form := forms[i]
	setAttribute(form, "data-refused", "")
	unfold(form)
	for _, control := range elements(form, "input", "textarea", "select") {
		r.fill(control)
	}
	r.keepFiles(form)
	message := r.mark(form)
	for _, part := range elements(main, "span", "div") {
		switch attribute(part, "id") {
		case "refusal-detail":
			setText(part, message)
		case "refusal-typed":
			part.Parent.RemoveChild(part)
		}
	}
	var out bytes.Buffer
	err = html.Render(&out, doc)
	return out.Bytes(), err
}

// renewed are the hidden fields that say what the page showed. The page is new, so they are too.
var renewed = []string{keyField, seenField, "revision", "version"}

// isOf reports whether this is the form that was sent.
func (r *refusal) isOf(form *html.Node) bool {
	if r.Sent != (attribute(form, "method") == "post") {
		return false
	}
	return !slices.ContainsFunc(elements(form, "input"), func(input *html.Node) bool {
		name := attribute(input, "name")
		return r.Sent && attribute(input, "type") == "hidden" && !slices.Contains(renewed, name) && attribute(input, "value") != r.form.Get(name)
	}) && (!r.Sent || attribute(form, "action") == "")
}

func (r *refusal) fill(control *html.Node) {
	name, kind := attribute(control, "name"), attribute(control, "type")
	_, secret := lookUp(control, "data-secret")
	switch {
	case name == keyField && r.Status >= http.StatusInternalServerError: // it may have been done
		setAttribute(control, "value", r.form.Get(name))
	case kind == "hidden", kind == "file", secret:
	case kind == "checkbox":
		setFlag(control, "checked", slices.Contains(r.form[name], attribute(control, "value")))
	case !r.form.Has(name):
	case control.Data == "textarea":
		setText(control, strings.ReplaceAll(r.form.Get(name), "\r\n", "\n"))
	case control.Data == "select":
		for _, option := range elements(control, "option") {
			value, has := lookUp(option, "value")
			setFlag(option, "selected", has && value == r.form.Get(name) || !has && firstWords(option) == r.form.Get(name))
		}
	default:
		setAttribute(control, "value", r.form.Get(name))
	}
}

// keepFiles lists the files that were taken, since a browser will not pick them again.
func (r *refusal) keepFiles(form *html.Node) {
	for _, id := range r.form[filesField] {
		name := r.form.Get(fileNameField + id)
		label := element("label", "class", "check")
		label.AppendChild(element("input", "type", "checkbox", "name", filesField, "value", id, "checked", ""))
		label.AppendChild(element("input", "type", "hidden", "name", fileNameField+id, "value", name))
		label.AppendChild(text("Attach " + name))
		form.InsertBefore(label, form.LastChild)
	}
}

// mark adds the error to the form, and gives its words. There the field has the name that the form shows.
func (r *refusal) mark(form *html.Node) string {
	message, note := r.Detail, element("p", "class", "error", "id", "error")
	name, _, _ := strings.Cut(r.Field, "[")
	controls := elements(form, "input", "textarea", "select")
	i := slices.IndexFunc(controls, func(c *html.Node) bool {
		return attribute(c, "type") != "hidden" && strings.TrimPrefix(attribute(c, "name"), "_") == strings.TrimPrefix(name, "_")
	})
	if i < 0 {
		form.InsertBefore(note, form.FirstChild)
	} else {
		control := controls[i]
		unfold(control)
		setAttribute(control, "aria-invalid", "true")
		setAttribute(control, "aria-describedby", "error")
		label := attribute(control, "aria-label")
		if control.Parent.Data == "label" {
			label, control = cmp.Or(firstWords(control.Parent), label), control.Parent
		}
		label, _, _ = strings.Cut(label, " (")
		_, required := lookUp(controls[i], "required")
		if required && strings.Trim(r.form.Get(name), ", \t\r\n") == "" {
			message = "“" + label + "” cannot be empty"
		} else if rest, ok := strings.CutPrefix(message, r.Field+" "); ok {
			message = "“" + label + "” " + rest
		}
		control.Parent.InsertBefore(note, control.NextSibling)
	}
	message = sentence(message)
	setText(note, message)
	return message
}
