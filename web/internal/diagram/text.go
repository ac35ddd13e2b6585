package diagram

import (
	"strings"
	"unicode"
)

// lineHeight is the distance between the lines of a [Text].
const lineHeight = 15

// Text is lines centred on a point.
type Text struct {
	At    Point
	Lines []string
}

// Baseline returns the y of line i.
func (t Text) Baseline(i int) int { return t.At.Y - t.height()/2 + i*lineHeight + 12 }

func (t Text) height() int { return len(t.Lines) * lineHeight }

func (t Text) width() (w int) {
	for _, line := range t.Lines {
		w = max(w, textWidth(line))
	}
	return w
}

func (t Text) box() Box { return boxAround(t.At, t.width(), t.height()) }

// textWidth is an estimate, since the font is the reader's.
func textWidth(s string) (w int) {
	for _, r := range s {
		switch {
		case unicode.Is(unicode.Mn, r):
		case r >= 0x2e80: // East Asian scripts and emoji
			w += 13
		case strings.ContainsRune("mwMW@%", r):
			w += 11
		case strings.ContainsRune(" iljtfI.,:;'!()", r):
			w += 5
		case unicode.IsUpper(r):
			w += 9
		default:
			w += 7
		}
	}
	return w
}

// wrap breaks s into lines that fit the width, and ends the last in an ellipsis if more would follow.
func wrap(s string, width, most int) (lines []string) {
	rest := []rune(strings.Join(strings.Fields(s), " "))
	for len(rest) > 0 && len(lines) < most {
		n := lineEnd(rest, width)
		lines, rest = append(lines, strings.TrimSpace(string(rest[:n]))), rest[n:]
	}
	if last := len(lines) - 1; len(rest) > 0 && last >= 0 {
		line := []rune(lines[last])
		for len(line) > 1 && textWidth(string(line)+"…") > width {
			line = line[:len(line)-1]
		}
		lines[last] = string(line) + "…"
	}
	return lines
}

// lineEnd returns how many runes make the next line. It breaks inside a word only if it must.
func lineEnd(text []rune, width int) int {
	used, gap := 0, 0
	for i, r := range text {
		if used += textWidth(string(r)); used > width && r != ' ' && i > 0 {
			if gap > 0 {
				return gap
			}
			return i
		}
		if r == ' ' || r == '_' || r == '-' {
			gap = i + 1
		}
	}
	return len(text)
}
