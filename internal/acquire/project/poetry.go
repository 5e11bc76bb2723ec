package project

import (
	"fmt"
	"strings"
)

// poetryRequirement writes an entry of [tool.poetry.dependencies] as a standard requirement.
func poetryRequirement(name string, spec any) string {
	if table, ok := spec.(map[string]any); ok {
		// An index's package of the same name may be anyone's.
		for _, key := range []string{"git", "url"} {
			if address, ok := table[key].(string); ok {
				return name + " @ " + address
			}
		}
		if extras, ok := table["extras"].([]any); ok {
			name += strings.ReplaceAll(fmt.Sprint(extras), " ", ",")
		}
		spec = table["version"]
	}
	constraint, _ := spec.(string)
	// A standard requirement has no "or".
	if constraint == "" || constraint == "*" || strings.Contains(constraint, "|") {
		return name
	}
	var clauses []string
	for clause := range strings.SplitSeq(constraint, ",") {
		clauses = append(clauses, poetryClause(strings.TrimSpace(clause)))
	}
	return name + strings.Join(clauses, ",")
}

// poetryClause translates Poetry's own forms. A caret holds a version up to its first part that is not zero, a tilde
// holds two parts, and a bare version is exact.
func poetryClause(clause string) string {
	version := strings.TrimLeft(clause, "^~=<>! ")
	parts, held := strings.Split(version, "."), 1
	switch strings.TrimSpace(strings.TrimSuffix(clause, version)) {
	case "", "=":
		return "==" + version
	case "^":
		for held < len(parts) && parts[held-1] == "0" {
			held++
		}
	case "~":
		held = min(2, len(parts))
	default:
		return clause
	}
	release := strings.Join(parts[:held], ".")
	release = release[:len(release)-len(strings.TrimLeft(release, "0123456789."))] // without an ending such as rc1
	return ">=" + version + ",==" + release + ".*"
}
