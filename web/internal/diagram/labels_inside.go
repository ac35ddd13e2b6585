package diagram

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

// activityLabel keeps clear of the icon, the markers and the boundary events.
func activityLabel(n Node, boundaries []Box) Text {
	const padding, mostAvoided = 4, 8
	room := grown(n.Box, -padding)
	if len(n.Markers) > 0 {
		room.Height -= markerSize
	}
	obstacles := slices.Clone(boundaries[:min(len(boundaries), mostAvoided)])
	if n.Icon != "" {
		obstacles = append(obstacles, n.iconBox())
	}
	t := fitted(n.Title, room)
	for _, b := range obstacles {
		if !t.covers(grown(b, -1)) {
			continue
		}
		top, floor := room.Y, bottom(room)
		if centre(b).Y < centre(n.Box).Y {
			top = max(top, bottom(b))
		} else {
			floor = min(floor, b.Y)
		}
		if floor-top > textSize {
			room.Y, room.Height = top, floor-top
			t = fitted(n.Title, room)
		}
	}
	return t
}

// covers reports whether one of the text's lines runs over a box.
func (t Text) covers(b Box) bool {
	for i := range t.Lines {
		line := Text{Lines: t.Lines[i : i+1], size: t.size}
		if shared(line.at(t.At.X, t.box().Y+i*t.lineHeight()+t.lineHeight()/2).box(), b) > 0 {
			return true
		}
	}
	return false
}

func noteLabel(n Node) Text {
	const indent = 6
	t := fitted(n.Title, Box{X: n.Box.X, Y: n.Box.Y - 2, Width: max(n.Box.Width-2, 40), Height: n.Box.Height + 4})
	t.Flush = true
	return t.at(n.Box.X+indent+t.width()/2, centre(n.Box).Y)
}

func areaLabel(n Node, taken crowd) Text {
	const padding = 6
	b := n.Box
	switch {
	case n.Kind == bpmn.Subprocess || n.Kind == bpmn.Group:
		t := fitted(n.Title, Box{Width: b.Width - 3*padding, Height: 2 * (textSize + 2)})
		y, inset := b.Y+padding+t.height()/2, 2*padding+t.width()/2
		return clearest([]Text{t.at(centre(b).X, y), t.at(b.X+inset, y), t.at(right(b)-inset, y)}, taken)
	case n.Band == 0:
		return fitted(n.Title, grown(b, -2))
	case n.Upright:
		return fitted(n.Title, Box{X: b.X, Y: b.Y, Width: b.Width, Height: n.Band})
	default:
		t := fitted(n.Title, Box{Width: b.Height - padding, Height: n.Band})
		t.Turned = true
		return t.at(b.X+n.Band/2, centre(b).Y)
	}
}
