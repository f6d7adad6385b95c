format: 1
command: dbhub --transport stdio --dsn sqlite://SCRATCH/dbhub.db
