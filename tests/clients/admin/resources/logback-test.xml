<?xml version="1.0" encoding="UTF-8"?>
<!-- Without this, 4.9.8 logs into the output that the tests read. -->
<configuration>
  <root level="OFF"/>
</configuration>
