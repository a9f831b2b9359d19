-- Records a change to the catalog under the version that this transaction has taken.
CREATE FUNCTION catalog_log_change(changed_kind TEXT, changed_id TEXT) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    now_ms BIGINT := extract(epoch FROM clock_timestamp()) * 1000;
BEGIN
    INSERT INTO catalog_log SELECT changed_kind, changed_id, value, now_ms FROM counters WHERE name = 'catalog'
        ON CONFLICT (kind, id) DO UPDATE SET version = excluded.version, changed_at_ms = excluded.changed_at_ms;
    INSERT INTO changes (topic, kind, payload) VALUES (':catalog', changed_kind, now_ms || ' ' || changed_id);
END $$;

CREATE OR REPLACE FUNCTION catalog_record() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    PERFORM catalog_log_change(NEW.kind, NEW.id);
    RETURN NULL;
END $$;

-- Logical replication fires only the triggers that are enabled for replicas, and never those of a view, so this one
-- takes the version and writes the log itself.
CREATE FUNCTION catalog_touch_replicated() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    -- A copy of the whole database brings the log with it, and rows written here would collide with those.
    IF NOT EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = TG_RELID)
        OR EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = 'catalog_log'::regclass) THEN
        RETURN NULL;
    END IF;
    IF COALESCE(current_setting('nearhand.catalog_version', true), '') = '' THEN
        UPDATE counters SET value = value + 1 WHERE name = 'catalog';
        PERFORM set_config('nearhand.catalog_version', 'taken', true);
    END IF;
    IF TG_OP = 'TRUNCATE' THEN
        PERFORM catalog_log_change(TG_ARGV[0], '');
    ELSE
        PERFORM catalog_log_change(TG_ARGV[0], id)
            FROM (SELECT OLD.id UNION SELECT NEW.id) AS ids (id) WHERE id IS NOT NULL;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER touch_replicated AFTER INSERT OR UPDATE OR DELETE ON restaurants
    FOR EACH ROW EXECUTE FUNCTION catalog_touch_replicated('restaurant');
CREATE TRIGGER touch_all_replicated AFTER TRUNCATE ON restaurants
    EXECUTE FUNCTION catalog_touch_replicated('restaurant');
ALTER TABLE restaurants ENABLE REPLICA TRIGGER touch_replicated, ENABLE REPLICA TRIGGER touch_all_replicated;

CREATE TRIGGER touch_replicated AFTER INSERT OR UPDATE OR DELETE ON zones
    FOR EACH ROW EXECUTE FUNCTION catalog_touch_replicated('zone');
CREATE TRIGGER touch_all_replicated AFTER TRUNCATE ON zones EXECUTE FUNCTION catalog_touch_replicated('zone');
ALTER TABLE zones ENABLE REPLICA TRIGGER touch_replicated, ENABLE REPLICA TRIGGER touch_all_replicated;

-- A session's temporary tables are searched first unless `pg_temp` is named, so a writer's could stand in for ours
-- while these run with their owner's rights. Nobody else may put them on a table of their own, either.
DO $$
DECLARE
    own_schema TEXT := (SELECT relnamespace::regnamespace FROM pg_class WHERE oid = 'catalog_log'::regclass);
    signature TEXT;
BEGIN
    FOREACH signature IN ARRAY ARRAY[
        'catalog_take_version()', 'catalog_record()', 'catalog_touch()', 'catalog_touch_replicated()',
        'catalog_log_change(TEXT, TEXT)'
    ] LOOP
        EXECUTE format('ALTER FUNCTION %s SET search_path = %s, pg_temp', signature, own_schema);
        EXECUTE format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', signature);
    END LOOP;
END $$;
