-- These let an instance notice that the database has gone back in time, as it does when a backup is restored.
INSERT INTO counters VALUES ('heartbeats', 0), ('generation', 0);
