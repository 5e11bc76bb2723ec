package report

// list keeps an empty list from becoming null in JSON.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func texts[T ~string](items []T) []string {
	return mapped(items, func(item T) string { return string(item) })
}

// distinct keeps the first of each item.
func distinct[T comparable](items []T) []T {
	out, seen := []T{}, map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			out = append(out, item)
		}
	}
	return out
}
