package bpmn

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

const (
	maxNesting  = 64
	maxElements = 500_000
)

// parseXML returns the definitions element of a file in UTF-8. The decoder
// knows only XML's five entities and reads no DTD, so nothing is expanded or fetched.
func parseXML(text []byte) (*element, error) {
	if !beginsAsXML(text) {
		return nil, refusal("not_bpmn", 1, "this is not BPMN: a BPMN file is XML, and begins with \"<\"")
	}
	decoder := xml.NewDecoder(bytes.NewReader(bytes.TrimRight(text, "\x1a\n")))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var t tree
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && t.root != nil {
			return t.root, nil
		} else if err != nil {
			line, _ = decoder.InputPos()
			return nil, syntaxRefusal(err, line)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if err := t.enter(token, line); err != nil {
				return nil, err
			}
		case xml.EndElement:
			t.open = t.open.parent
			t.depth--
		case xml.CharData:
			if t.open != nil && (len(t.open.content) > 0 || len(bytes.TrimSpace(token)) > 0) {
				t.open.content = append(t.open.content, token...)
			}
		}
	}
}

// tree is the elements that have been read so far.
type tree struct {
	root, open  *element
	depth, size int
}

func (t *tree) enter(tag xml.StartElement, line int) error {
	e := &element{
		name: tag.Name.Local, space: strings.ToLower(tag.Name.Space), attrs: tag.Attr, line: line, parent: t.open,
	}
	t.depth++
	t.size++
	switch {
	case t.depth > maxNesting:
		return refusal(codeLimit, line, "the file is over the limit of 64 levels of nesting")
	case t.size > maxElements:
		return refusal(codeLimit, line, "the file is over the limit of 500,000 elements")
	case t.open != nil:
		t.open.children = append(t.open.children, e)
	case t.root != nil:
		return refusal("syntax", line, "a second XML document starts here; keep one in a file")
	case !strings.EqualFold(e.name, "definitions"):
		return refusal("not_bpmn", line,
			"this is not BPMN 2.0: its first element is <%.80s>, not <definitions>", e.name)
	case strings.Contains(e.space, "/") && !strings.Contains(e.space, "bpmn"):
		return refusal("not_bpmn", line, "this is not BPMN 2.0: its namespace is %.120q", tag.Name.Space)
	default:
		t.root = e
	}
	e.standard = e.space == t.root.space || e.space == "" || strings.HasSuffix(e.space, "bpmn/20100524/model")
	t.open = e
	return nil
}

func syntaxRefusal(err error, line int) error {
	message := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		message = syntax.Msg
		line = syntax.Line
	}
	switch {
	case strings.Contains(message, "EOF"):
		return refusal("syntax", line, "the file ends before its XML does; it may have been cut short")
	case strings.Contains(message, "entity"):
		return refusal("syntax", line,
			"this is not valid XML: %.200s; entities are never expanded, and a plain & is written &amp;", message)
	default:
		return refusal("syntax", line, "this is not valid XML: %.200s", message)
	}
}
