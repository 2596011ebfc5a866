package store

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"
)

func TestEveryTableDeclaresWhatARestoreDoes(t *testing.T) {
	tables, err := Column[string](t.Context(), openNew(t),
		`SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('sqlite_sequence', ?)`,
		goose.DefaultTablename)
	check(t, err)
	for _, table := range tables {
		if !slices.ContainsFunc(tableRules, func(d declaration) bool { return d.name == table }) {
			t.Errorf("add the table %s to restore_rules.go", table)
		}
	}
}

func TestARestoreKeepsLaterRefusalsAndDropsUndeclaredSettings(t *testing.T) {
	path, backup := filepath.Join(t.TempDir(), "perch.db"), filepath.Join(t.TempDir(), "backup.db")
	type fleet map[string]map[string]map[string]string
	s := openAt(t, path)
	check(t,
		s.SetSetting(t.Context(), "", "fleet", fleet{"machines": {"own": {}, "friend": {"decision": "confirmed"}}}))
	check(t, s.SetSetting(t.Context(), "", "undeclared", true))
	check(t, Backup(t.Context(), path, backup))
	check(t, s.SetSetting(t.Context(), "", "fleet", fleet{"machines": {"own": {"decision": "ignored"}}}))
	check(t, s.Exec(t.Context(), `INSERT INTO push_devices VALUES ('phone', 'removed', '', x'', 1, x'')`))
	_, err := StageRestore(t.Context(), path, backup)
	check(t, errors.Join(err, s.Close()))

	s = openAt(t, path)
	defer s.Close()
	var got fleet
	_, err = s.Setting(t.Context(), "", "fleet", &got)
	want := fleet{"machines": {"own": {"decision": "ignored"}, "friend": {"decision": ""}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the machines are %v: %v", got, err)
	}
	if ids, err := Column[string](t.Context(), s,
		`SELECT id FROM push_devices WHERE state = 'removed'`); len(ids) != 1 {
		t.Errorf("the removed devices are %v: %v", ids, err)
	}
	if found, err := s.Setting(t.Context(), "", "undeclared", new(bool)); found || err != nil {
		t.Errorf("a setting with no rule came back: %v", err)
	}
}

func TestEverySettingDeclaresWhatARestoreDoes(t *testing.T) {
	written := 0
	check(t, filepath.WalkDir("..", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		} else if entry.Name() == "node_modules" || entry.Name() == ".git" {
			return fs.SkipDir
		}
		for place, key := range keysWrittenIn(t, dir) {
			written++
			declared := slices.ContainsFunc(settingRules, func(d declaration) bool {
				prefix, family := strings.CutSuffix(d.name, "*")
				return key == d.name || family && strings.HasPrefix(key, prefix)
			})
			if !declared {
				t.Errorf("%s: add the setting %q to restore_rules.go; a key must begin with a constant", place, key)
			}
		}
		return nil
	}))
	if written < 20 {
		t.Errorf("only %d calls of SetSetting were found", written)
	}
}

// keysWrittenIn maps each call of SetSetting in a package to the constant that its key begins with.
func keysWrittenIn(t *testing.T, dir string) map[string]string {
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	check(t, err)
	names = slices.DeleteFunc(names, func(name string) bool {
		return strings.HasSuffix(name, "_test.go") || name == filepath.Join("..", "store", "settings.go")
	})
	if !slices.ContainsFunc(names, func(name string) bool {
		source, _ := os.ReadFile(name)
		return strings.Contains(string(source), ".SetSetting(")
	}) {
		return nil
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		check(t, err)
		files = append(files, file)
	}
	p := sources{values: map[types.Object]ast.Expr{}, mapKeys: map[string]ast.Expr{}}
	p.Info = &types.Info{Types: map[ast.Expr]types.TypeAndValue{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	// Without imports there are errors, but the package's own names resolve.
	_, _ = (&types.Config{Error: func(error) {}}).Check(dir, positions, files, p.Info)
	for _, file := range files {
		ast.Inspect(file, p.learn)
	}
	keys := map[string]string{}
	for _, key := range p.keys {
		keys[positions.Position(key.Pos()).String()] = p.beginning(key, 10)
	}
	return keys
}

// sources knows what a package's variables, fields and functions are given or return.
type sources struct {
	*types.Info
	values map[types.Object]ast.Expr
	keys   []ast.Expr
	// mapKeys has, for a type of map, a key that is stored in one.
	mapKeys map[string]ast.Expr
}

func (p *sources) learn(node ast.Node) bool {
	var name, value ast.Expr
	switch n := node.(type) {
	case *ast.CallExpr:
		if method, ok := n.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "SetSetting" {
			p.keys = append(p.keys, n.Args[len(n.Args)-2])
		}
	case *ast.AssignStmt:
		for i, value := range n.Rhs {
			if name, ok := n.Lhs[i].(*ast.Ident); ok {
				p.values[p.ObjectOf(name)] = value
			} else if entry, ok := n.Lhs[i].(*ast.IndexExpr); ok {
				p.mapKeys[fmt.Sprint(p.TypeOf(entry.X))] = entry.Index
			}
		}
	case *ast.RangeStmt:
		name, value = n.Key, p.mapKeys[fmt.Sprint(p.TypeOf(n.X))]
	case *ast.KeyValueExpr:
		name, value = n.Key, n.Value
	case *ast.FuncDecl:
		if n.Body != nil && len(n.Body.List) > 0 {
			if last, ok := n.Body.List[len(n.Body.List)-1].(*ast.ReturnStmt); ok && len(last.Results) > 0 {
				name, value = n.Name, last.Results[0]
			}
		}
	}
	if name, ok := name.(*ast.Ident); ok {
		p.values[p.ObjectOf(name)] = value
	}
	return true
}

func (p *sources) beginning(e ast.Expr, depth int) string {
	if value := p.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	var next ast.Expr
	switch e := e.(type) {
	case *ast.BinaryExpr:
		next = e.X
	case *ast.CallExpr:
		next = e.Fun
	case *ast.SelectorExpr:
		next = e.Sel
	case *ast.Ident:
		if object := p.ObjectOf(e); object != nil {
			next = p.values[object]
		}
	}
	if next == nil || depth == 0 {
		return ""
	}
	return p.beginning(next, depth-1)
}
