package store

import (
	"strings"
	"unicode/utf8"
)

// IsText reports whether both databases can compare the text.
func IsText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// Storable replaces NUL, which a text column of PostgreSQL cannot hold.
func Storable(text string) string { return strings.ReplaceAll(text, "\x00", "\uFFFD") }
