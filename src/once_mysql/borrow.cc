#include "settle/database.h"
#include "sql_mysql/driver.h"

namespace settle {

Database Database::Borrow(st_mysql* handle) { return Database(sql::BorrowMysql(handle)); }

}  // namespace settle
