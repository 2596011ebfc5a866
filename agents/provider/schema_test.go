package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3/responses"
)

// conforms holds JSON to a type of OpenAI's SDK, whose own decoder forgives too much: no field may be unknown, absent
// though required, or of another kind, and some variant of each union must fit.
func conforms(value any, t reflect.Type) error {
	if value == nil || t.Kind() == reflect.Interface {
		return nil
	} else if t.Kind() == reflect.Pointer {
		return conforms(value, t.Elem())
	}
	if inner, optional := fieldNamed(t, "Value"); optional && strings.HasPrefix(t.Name(), "Opt[") {
		return conforms(value, inner.Type)
	}
	if t.Kind() == reflect.Struct {
		return conformsToStruct(value, t)
	}
	if list, ok := value.([]any); ok && t.Kind() == reflect.Slice {
		var err error
		for _, item := range list {
			err = errors.Join(err, conforms(item, t.Elem()))
		}
		return err
	}
	return json.Unmarshal(encode(value), reflect.New(t).Interface())
}

func fieldNamed(t reflect.Type, name string) (reflect.StructField, bool) {
	if t.Kind() != reflect.Struct {
		return reflect.StructField{}, false
	}
	return t.FieldByName(name)
}

func conformsToStruct(value any, t reflect.Type) error {
	if union := reflect.New(t); union.MethodByName("AsAny").IsValid() {
		err := json.Unmarshal(encode(value), union.Interface())
		variant := union.MethodByName("AsAny").Call(nil)[0]
		if err != nil || variant.IsNil() {
			return fmt.Errorf("no variant of %s is %.100s", t, encode(value))
		}
		return conforms(value, variant.Elem().Type())
	}
	fields, isObject := value.(object)
	known, misfits := map[string]bool{}, []error{}
	var err error
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		given, present := fields[name]
		switch constant := field.Tag.Get("default"); {
		case strings.Contains(options, "inline"):
			misfit := conforms(value, field.Type)
			if misfit == nil {
				return nil
			}
			misfits = append(misfits, misfit)
		case name == "" || name == "-":
		case constant != "" && given != constant, !present && strings.Contains(field.Tag.Get("api"), "required"):
			err = errors.Join(err, fmt.Errorf("%s.%s is %v", t, name, given))
		default:
			known[name], err = true, errors.Join(err, conforms(given, field.Type))
		}
	}
	if !isObject || len(known) == 0 && len(misfits) > 0 {
		return fmt.Errorf("%.200s is no %s: %.600w", encode(value), t, errors.Join(misfits...))
	}
	for name := range fields {
		if !known[name] {
			err = errors.Join(err, fmt.Errorf("%s has no field %s", t, name))
		}
	}
	return err
}

func check[T any](data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	return conforms(value, reflect.TypeFor[T]())
}

func checkRequest(data []byte) error {
	var body object
	if err := json.Unmarshal(data, &body); err != nil {
		return err
	}
	delete(body, "stream") // The SDK sets it by the method that is called.
	return check[responses.ResponseNewParams](encode(body))
}

func checkEvent(data []byte) error { return check[responses.ResponseStreamEventUnion](data) }

func TestTheSchemaCheckFindsMistakes(t *testing.T) {
	for _, wrong := range []string{
		`{"max_tokens":1}`, `{"store":"no"}`, `{"input":[{"type":"function_call","name":"a","arguments":"{}"}]}`,
		`{"input":[{"role":"user","content":[{"type":"text","text":"a"}]}]}`,
		`{"tools":[{"type":"function","name":"a","input_schema":{}}]}`,
	} {
		if checkRequest([]byte(wrong)) == nil {
			t.Errorf("%s passes", wrong)
		}
	}
	for _, wrong := range []string{`{"type":"response.novelty"}`, `{"type":"response.output_text.delta","delta":"a"}`} {
		if checkEvent([]byte(wrong)) == nil {
			t.Errorf("%s passes", wrong)
		}
	}
}
