package process

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
)

const nullTag = "!!null"

func readYAML(text []byte) (*yaml.Node, error) {
	// The tree is built before it can be counted, so count what may separate values.
	if bytes.Count(text, []byte(","))+bytes.Count(text, []byte("- "))+bytes.Count(text, []byte(":")) > maxValues {
		return nil, tooMany(1)
	}
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := documents.Decode(&document)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, refusal("missing", 1, "the definition is empty")
		case errors.Is(err, io.EOF):
			return root, checkTree(root, 1, exclamations(text))
		case err != nil:
			return nil, yamlRefusal(text, err)
		case len(document.Content) == 0 || isNull(document.Content[0]):
		case root != nil:
			return nil, refusal("syntax", document.Line,
				"a second YAML document starts here; keep one definition in a file")
		default:
			root = document.Content[0]
		}
	}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == nullTag }

// exclamations returns the line and column of each "!" that starts a word.
func exclamations(text []byte) map[[2]int]bool {
	places := map[[2]int]bool{}
	line, column, last := 1, 0, ' '
	for _, r := range string(text) {
		column++
		if r == '\n' {
			line++
			column = 0
		} else if r == '!' && (last == ' ' || last == '\t') && len(places) < maxValues {
			places[[2]int{line, column}] = true
		}
		last = r
	}
	return places
}

// checkTree refuses deep nesting, and tags: YAML takes the start of the guard
// `! approved` for one, and would leave its opposite.
func checkTree(n *yaml.Node, depth int, exclamations map[[2]int]bool) error {
	if n.Kind == yaml.ScalarNode {
		tagged := n.Style&yaml.TaggedStyle != 0 || exclamations[[2]int{n.Line, n.Column}]
		if tagged && (n.Style&yaml.TaggedStyle == 0 || n.Tag != "!!str") {
			return refusal("syntax", n.Line,
				`YAML reads a value that starts with "!" as a tag; put the value in quotes`)
		}
		return nil
	}
	if depth > maxNesting {
		return tooDeep(n.Line)
	}
	for _, child := range n.Content {
		if err := checkTree(child, depth+1, exclamations); err != nil {
			return err
		}
	}
	return nil
}

func yamlRefusal(text []byte, err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return refusal("syntax", 1, "this is not valid YAML: %v", err)
	}
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	line := min(cmp.Or(fault.Mark.Line, lineAt(text, fault.Mark.Index)), len(lines))
	if strings.Contains(fault.Message, "depth") {
		return tooDeep(line)
	}
	// A stray character often shows only on the line after it.
	for i := line; i > 0 && i >= line-2; i-- {
		if cause := strayCause(lines[i-1]); cause != "" {
			return refusal("syntax", i, "%s", cause)
		}
	}
	advice := ""
	if opened := fault.ContextMark.Line; opened > 0 && opened < line && !strings.Contains(fault.ContextMsg, "block") {
		// What is left open is noticed only further down.
		line = opened
	}
	if content := lines[line-1]; strings.Contains(content, "when:") || strings.Contains(content, "formula:") {
		advice = "; if the expression is the cause, put all of it in single quotes"
	}
	return refusal("syntax", line,
		"this is not valid YAML: %s%s", strings.TrimSpace(fault.Message+" "+fault.ContextMsg), advice)
}

// strayCause names what editors and web pages leave in a line that YAML cannot read.
func strayCause(line string) string {
	content := strings.TrimLeft(line, " \t\u00a0")
	switch indent := line[:len(line)-len(content)]; {
	case strings.Contains(indent, "\t"):
		return "this line is indented with a tab; YAML needs spaces"
	case strings.Contains(indent, "\u00a0"), strings.Contains(content, ":\u00a0"),
		strings.HasPrefix(content, "-\u00a0"):
		return "this line has a no-break space where YAML needs an ordinary one"
	case strings.HasPrefix(content, "```"):
		return "this line is a Markdown code fence; remove it"
	case strings.HasPrefix(content, "//"), strings.HasPrefix(content, "/*"):
		return "JSON has no comments, and a comment in YAML starts with #"
	}
	return ""
}
