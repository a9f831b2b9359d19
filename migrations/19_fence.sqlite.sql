
CREATE TRIGGER deployment_refuses_old_releases BEFORE INSERT ON deployment WHEN NEW.checks_schema IS NULL
BEGIN
    SELECT RAISE(ABORT, 'a later release of Nearhand has migrated this database: run that one, or restore a backup');
END;
