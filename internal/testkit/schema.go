package testkit

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

var reportSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	return jsonschema.NewCompiler().Compile(filepath.Join(Root(), "schema", "report.schema.json"))
})

// CheckReport requires a JSON report to follow the published schema.
func CheckReport(t testing.TB, report string) {
	t.Helper()
	schema, err := reportSchema()
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(report))
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		t.Errorf("the report does not follow its schema: %v", err)
	}
}
