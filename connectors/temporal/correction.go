package temporal

import "encoding/json"

// corrected applies to a value what has changed between two of Backstitch's views of it. Those are in Backstitch's
// types, and lack what it has no room for. So whatever nobody has corrected is taken from the value itself.
func corrected(original *value, whole string, recorded, now fields) *value {
	all, hasChanged := original.asFields(whole), false
	for key, text := range now {
		if fingerprint(text) != fingerprint(recorded[key]) {
			all[key], hasChanged = toJSON(shapedLike(parse(all[key]), parse(text))), true
		}
	}
	for key, text := range recorded {
		if now[key] == nil && parse(text) != nil && !isDigest(text) {
			delete(all, key)
			hasChanged = true
		}
	}
	if !hasChanged {
		return original
	}
	return original.withFields(all, whole)
}

// shapedLike makes a number of a decimal, which Backstitch gives as text, wherever the workflow had a number.
func shapedLike(model, given any) any {
	switch given := given.(type) {
	case string:
		number, isNumber := parse(json.RawMessage(given)).(json.Number)
		if _, wasNumber := model.(json.Number); wasNumber && isNumber && number.String() == given {
			return number
		}
	case map[string]any:
		models, _ := model.(map[string]any)
		for key := range given {
			given[key] = shapedLike(models[key], given[key])
		}
	case []any:
		models, _ := model.([]any)
		for i := 0; i < len(given) && len(models) > 0; i++ {
			given[i] = shapedLike(models[min(i, len(models)-1)], given[i])
		}
	}
	return given
}
