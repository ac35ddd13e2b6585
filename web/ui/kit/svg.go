package kit

import "fmt"

// Translate is the SVG transform that moves to a point.
func Translate(x, y int) string { return fmt.Sprintf("translate(%d %d)", x, y) }
