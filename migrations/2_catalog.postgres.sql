-- The functions run with their owner's rights, so a writer needs none beyond the table that it writes.

-- Takes one version for the whole transaction. Its lock comes before any row's, so writers cannot deadlock, and it
-- is held until the commit, so versions become visible in order.
CREATE FUNCTION catalog_take_version() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    taken BIGINT;
BEGIN
    IF COALESCE(current_setting('nearhand.catalog_version', true), '') = '' THEN
        UPDATE counters SET value = value + 1 WHERE name = 'catalog' RETURNING value INTO taken;
        PERFORM set_config('nearhand.catalog_version', taken::text, true);
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION catalog_record() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    now_ms BIGINT := extract(epoch FROM clock_timestamp()) * 1000;
BEGIN
    INSERT INTO catalog_log VALUES (NEW.kind, NEW.id, current_setting('nearhand.catalog_version')::bigint, now_ms)
        ON CONFLICT (kind, id) DO UPDATE SET version = excluded.version, changed_at_ms = excluded.changed_at_ms;
    INSERT INTO changes (topic, kind, payload) VALUES (':catalog', NEW.kind, now_ms || ' ' || NEW.id);
    RETURN NULL;
END $$;

CREATE FUNCTION catalog_touch() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        EXECUTE format('INSERT INTO catalog_touched SELECT %L, id FROM %I', TG_ARGV[0], TG_TABLE_NAME);
    ELSE
        INSERT INTO catalog_touched
            SELECT DISTINCT TG_ARGV[0], id FROM (VALUES (OLD.id), (NEW.id)) AS ids (id) WHERE id IS NOT NULL;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER take_version BEFORE INSERT ON catalog_touched EXECUTE FUNCTION catalog_take_version();
CREATE TRIGGER record INSTEAD OF INSERT ON catalog_touched FOR EACH ROW EXECUTE FUNCTION catalog_record();

CREATE TRIGGER take_version BEFORE INSERT OR UPDATE OR DELETE ON restaurants EXECUTE FUNCTION catalog_take_version();
CREATE TRIGGER touch AFTER INSERT OR UPDATE OR DELETE ON restaurants
    FOR EACH ROW EXECUTE FUNCTION catalog_touch('restaurant');
CREATE TRIGGER touch_all BEFORE TRUNCATE ON restaurants EXECUTE FUNCTION catalog_touch('restaurant');

CREATE TRIGGER take_version BEFORE INSERT OR UPDATE OR DELETE ON zones EXECUTE FUNCTION catalog_take_version();
CREATE TRIGGER touch AFTER INSERT OR UPDATE OR DELETE ON zones FOR EACH ROW EXECUTE FUNCTION catalog_touch('zone');
CREATE TRIGGER touch_all BEFORE TRUNCATE ON zones EXECUTE FUNCTION catalog_touch('zone');
