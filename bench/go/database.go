package main

import (
	"database/sql"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/lib/pq"
	_ "github.com/mattn/go-sqlite3"
)

const rowsInOneInsert = 1000

// A database is one connection, whose every commit is synced.
type database struct {
	*sql.DB
	scheme string
}

func openDatabase() database {
	address := must(url.Parse(*databaseURL))
	driver, source := "postgres", *databaseURL+"?sslmode=disable"
	switch address.Scheme {
	case "sqlite":
		driver = "sqlite3"
		source = address.Path + "?_journal=WAL&_sync=FULL&_timeout=30000&_txlock=immediate"
	case "mysql":
		driver = "mysql"
		source = fmt.Sprintf("%s@tcp(%s)%s", address.User, address.Host, address.Path)
	}
	db := must(sql.Open(driver, source))
	db.SetMaxOpenConns(1)
	return database{db, address.Scheme}
}

// prepare takes parameters as $1, $2 and so on, in that order.
func (db database) prepare(statement string) *sql.Stmt {
	if db.scheme == "mysql" {
		statement = regexp.MustCompile(`\$\d`).ReplaceAllString(statement, "?")
	}
	return must(db.Prepare(statement))
}

// fill inserts that many rows, which the database makes itself, for speed. `columns` has the one
// for the body last, and `values` is the SQL for the others. It may use `number`.
func (db database) fill(table, columns, values string, rows int) {
	must(db.Exec("CREATE TEMPORARY TABLE steps (step INTEGER PRIMARY KEY)"))
	steps := make([]string, rowsInOneInsert)
	for i := range steps {
		steps[i] = fmt.Sprintf("(%d)", i)
	}
	must(db.Exec("INSERT INTO steps VALUES " + strings.Join(steps, ",")))

	joined := "(number + %d) || '%s'"
	if db.scheme == "mysql" {
		joined = "CONCAT(number + %d, '%s')"
	}
	for first := 0; first < rows; first += rowsInOneInsert {
		must(db.Exec(fmt.Sprintf("INSERT INTO %s (%s) SELECT %s, "+joined+
			" FROM (SELECT step + %d AS number FROM steps) AS numbers WHERE number < %d",
			table, columns, values, numberBase, padding(), first, rows)))
	}
}
