package main

import "os"

// spareHeapBytes more than halves the garbage collector's runs under load, which is worth about 5% of the commits.
const spareHeapBytes = 64 << 20

// spareHeap makes the collector wait for that much more garbage, until the result is dropped. A higher
// GOGC would do so in proportion to the heap, and so would cost the most when memory is shortest.
// Whoever tunes the collector gets none.
func spareHeap() []byte {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	return make([]byte, spareHeapBytes) // counted as live, but never touched
}
