package diagram

import (
	"cmp"
	"strings"
	"unicode"
)

const (
	// textSize is the size of type at which widths are estimated. A label that does not fit may go down to smallestText.
	textSize, smallestText = 12, 8
	// mostLines bounds a label, far beyond any that is meant to be read.
	mostLines = 40
)

// Text is lines centred on a point.
type Text struct {
	At    Point
	Lines []string
	// Flush sets the lines against their left edge.
	Flush bool
	// Turned has the lines run upwards.
	Turned bool
	size   int // 0 for textSize
}

// Size is that of the type, in pixels.
func (t Text) Size() int { return cmp.Or(t.size, textSize) }

// X returns the middle of each line, or its left edge if the text is flush.
func (t Text) X() int {
	if t.Flush {
		return t.At.X - t.width()/2
	}
	return t.At.X
}

// Baseline returns the y of line i.
func (t Text) Baseline(i int) int { return t.At.Y - t.height()/2 + i*t.lineHeight() + t.Size() - 1 }

func (t Text) lineHeight() int { return t.Size() + 2 }

func (t Text) height() int { return len(t.Lines) * t.lineHeight() }

func (t Text) width() (w int) {
	for _, line := range t.Lines {
		w = max(w, textWidth(line))
	}
	return w * t.Size() / textSize
}

func (t Text) box() Box {
	if t.Turned {
		return boxAround(t.At, t.height(), t.width())
	}
	return boxAround(t.At, t.width(), t.height())
}

// textWidth is an estimate, since the font is the reader's.
func textWidth(s string) int {
	tenths := 0
	for _, r := range s {
		tenths += runeWidth(r)
	}
	return (tenths + 9) / 10
}

// runeWidth is in tenths of a pixel.
func runeWidth(r rune) int {
	switch {
	case unicode.Is(unicode.Mn, r):
		return 0
	case r >= 0x2e80: // East Asian scripts and emoji
		return 125
	case strings.ContainsRune("mwMW@%", r):
		return 105
	case strings.ContainsRune(" iljI.,:;'!|", r):
		return 34
	case strings.ContainsRune("tfr()[]-/", r):
		return 44
	case unicode.IsUpper(r):
		return 84
	default:
		return 69
	}
}

// fitted sets s in the largest type at which it fits a box with its words whole. If it
// fits at none, it loses the author's line breaks, and at last runs over the top and bottom.
func fitted(s string, in Box) Text {
	t := Text{At: centre(in)}
	word := widestWord(s)
	for t.size = textSize; t.size >= smallestText; t.size-- {
		width := in.Width * textSize / t.size
		for _, text := range []string{s, OneLine(s)} {
			t.Lines = wrap(text, width, mostLines)
			if t.height() <= in.Height && word <= width {
				return t
			}
		}
	}
	t.size = smallestText
	return t
}

// caption wraps s, in lines that are wider than asked for if a word or its length needs that.
func caption(s string, width int) Text {
	const widest, linesWanted = 200, 5
	width = max(width, min(max(widestWord(s), textWidth(s)/linesWanted), widest))
	return Text{Lines: wrap(s, width, mostLines)}
}

func widestWord(s string) (w int) {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return unicode.IsSpace(r) || breaksAfter(r) }) {
		w = max(w, textWidth(word+"."))
	}
	return w
}

// OneLine returns a title without its line breaks.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// wrap breaks s at its own line breaks and wherever the width needs it.
// It ends the last line in an ellipsis if more would follow.
func wrap(s string, width, most int) (lines []string) {
	for paragraph := range strings.Lines(s) {
		for rest := []rune(OneLine(paragraph)); len(rest) > 0; {
			if len(lines) == most {
				lines[most-1] += "…"
				return lines
			}
			n := lineEnd(rest, width)
			lines = append(lines, strings.TrimSpace(string(rest[:n])))
			rest = rest[n:]
		}
	}
	return lines
}

// lineEnd returns how many runes make the next line. It breaks inside a word only if it must.
func lineEnd(text []rune, width int) int {
	used, lastBreak := 0, 0
	for i, r := range text {
		used += runeWidth(r)
		if used > 10*width && r != ' ' && i > 0 {
			return cmp.Or(lastBreak, i)
		}
		if breaksAfter(r) {
			lastBreak = i + 1
		}
	}
	return len(text)
}

func breaksAfter(r rune) bool { return r == ' ' || r == '_' || r == '-' || r == '/' || r >= 0x2e80 }
