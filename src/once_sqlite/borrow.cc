#include "settle/database.h"
#include "sql_sqlite/driver.h"

namespace settle {

Database Database::Borrow(sqlite3* handle) { return Database(sql::BorrowSqlite(handle)); }

}  // namespace settle
