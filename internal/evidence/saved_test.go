package evidence

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// fill sets every exported field below a value to something other than its zero.
// A type that holds itself is filled twice. outer are the types around the value.
func fill(v reflect.Value, outer ...reflect.Type) {
	if first := slices.Index(outer, v.Type()); first >= 0 && slices.Contains(outer[first+1:], v.Type()) {
		return
	}
	outer = append(slices.Clip(outer), v.Type())
	switch v.Kind() {
	case reflect.String:
		v.SetString("<é & \u2028>")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(1 << 60)
	case reflect.Uint8, reflect.Uint32:
		v.SetUint(0xff)
	case reflect.Pointer:
		if v.Set(reflect.New(v.Type().Elem())); v.Elem().Kind() != reflect.Bool { // a hint that is false is not a missing one
			fill(v.Elem(), outer...)
		}
	case reflect.Interface:
		v.Set(reflect.ValueOf(map[string]any{"a": []any{"b", true}}))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		value := reflect.New(v.Type().Elem()).Elem()
		if value.Kind() != reflect.String { // an empty value is not a missing one
			fill(value, outer...)
		}
		v.SetMapIndex(reflect.ValueOf("a").Convert(v.Type().Key()), value)
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			v.SetBytes([]byte(`{"b":"<1>","a":1e3}`))
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), outer...)
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Name != "Unjudged" { // only the judge's own copy has that
				fill(v.Field(i), outer...)
			}
		}
	default:
		panic("cannot fill a " + v.Type().String())
	}
}

func TestEveryFieldSurvivesBeingSaved(t *testing.T) {
	var ev Evidence
	fill(reflect.ValueOf(&ev).Elem())
	var saved bytes.Buffer
	if err := ev.Save(&saved); err != nil {
		t.Fatal(err)
	}
	if back, err := Load(&saved); err != nil || !reflect.DeepEqual(back, &ev) {
		t.Errorf("got %+v, %v\nwant %+v", back, err, ev)
	}
}

func packed(text string) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.Bytes()
}

func TestOtherFilesAreRefused(t *testing.T) {
	whole := packed(`{"version": 1, "evidence": {"name": "a"}}`)
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "damaged"}, {[]byte("{}"), "damaged"}, {whole[:len(whole)/2], "damaged"}, {packed(`{"version": 1}`), "not saved evidence"},
		{packed(`{"version": 99, "evidence": {"name": 1}}`), "upgrade belljar"},
	} {
		if _, err := Load(bytes.NewReader(c.data)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
