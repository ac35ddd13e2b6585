// Package shape gives Go values the shapes that the API promises in JSON:
// an empty list is [], and a value that is absent is null.
package shape

// Map converts each item. The result is never nil.
func Map[S, T any](items []S, convert func(S) T) []T {
	converted := make([]T, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// List copies items into a slice that is never nil.
func List[T any](items []T) []T { return append([]T{}, items...) }

// Optional returns nil for the zero value.
func Optional[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}
