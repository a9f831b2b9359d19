
CREATE FUNCTION nearhand_refuse_old_release() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'a later release of Nearhand has migrated this database: run that one, or restore a backup';
END $$;

CREATE TRIGGER deployment_refuses_old_releases BEFORE INSERT ON deployment
FOR EACH ROW WHEN (NEW.checks_schema IS NULL) EXECUTE FUNCTION nearhand_refuse_old_release();
