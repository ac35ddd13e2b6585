package diagram

import (
	"cmp"
	"slices"
)

const sweeps = 4

// arrange orders each layer so that few flows cross, and sets heights so that most run straight.
// Each sweep moves a vertex toward its neighbours in the layer that was arranged just before.
func arrange(layers [][]*vertex) {
	before := func(v *vertex) []*vertex { return v.before }
	after := func(v *vertex) []*vertex { return v.after }
	for sweep := range sweeps + 1 {
		for _, layer := range layers {
			settle(layer, before)
		}
		if sweep == sweeps {
			break
		}
		for _, layer := range slices.Backward(layers) {
			settle(layer, after)
		}
	}
}

func settle(layer []*vertex, neighbours func(*vertex) []*vertex) {
	wanted := make(map[*vertex]float64, len(layer))
	for _, v := range layer {
		wanted[v] = v.y
		if near := neighbours(v); len(near) > 0 {
			wanted[v] = middle(near)
		}
	}
	for _, v := range layer {
		if v.beside != nil && len(neighbours(v)) == 0 {
			wanted[v] = wanted[v.beside] + loopDrop
		}
	}
	slices.SortStableFunc(layer, func(a, b *vertex) int { return cmp.Compare(wanted[a], wanted[b]) })
	pack(layer, wanted)
}

func middle(vertices []*vertex) (y float64) {
	for _, v := range vertices {
		y += v.y
	}
	return y / float64(len(vertices))
}

// pack puts each vertex as near to where it wants to be as its neighbours in the
// layer allow. Those that would overlap move as one block, to their mean.
func pack(layer []*vertex, wanted map[*vertex]float64) {
	type block struct {
		first    int
		sum, len float64
	}
	var blocks []block
	offsets := make([]float64, len(layer))
	for i, v := range layer {
		if i > 0 {
			offsets[i] = offsets[i-1] + float64(layer[i-1].height+v.height)/2 + rowGap
		}
		b := block{i, wanted[v] - offsets[i], 1}
		for len(blocks) > 0 {
			above := blocks[len(blocks)-1]
			if above.sum/above.len <= b.sum/b.len {
				break
			}
			b, blocks = block{above.first, above.sum + b.sum, above.len + b.len}, blocks[:len(blocks)-1]
		}
		blocks = append(blocks, b)
	}
	for _, b := range blocks {
		for i := b.first; i < b.first+int(b.len); i++ {
			layer[i].y = b.sum/b.len + offsets[i]
		}
	}
}
