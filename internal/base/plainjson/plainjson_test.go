package plainjson

import "testing"

func TestMarkupStaysAsItIs(t *testing.T) {
	value := map[string]string{"run": "a && b > c"}
	compact, _ := Marshal(value)
	indented, _ := Indented(value)
	for got, want := range map[string]string{
		string(compact):  `{"run":"a && b > c"}`,
		string(indented): "{\n  \"run\": \"a && b > c\"\n}\n",
		Quote("<\"\n"):   `"<\"\n"`,
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
