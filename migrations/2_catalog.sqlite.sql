CREATE TRIGGER catalog_record INSTEAD OF INSERT ON catalog_touched BEGIN
    UPDATE counters SET value = value + 1 WHERE name = 'catalog';
    DELETE FROM catalog_log WHERE kind = NEW.kind AND id = NEW.id;
    INSERT INTO catalog_log
        SELECT NEW.kind, NEW.id, value, CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)
        FROM counters WHERE name = 'catalog';
    INSERT INTO changes (topic, kind, payload)
        SELECT ':catalog', kind, changed_at_ms || ' ' || id FROM catalog_log WHERE kind = NEW.kind AND id = NEW.id;
END;

CREATE TRIGGER restaurant_inserted AFTER INSERT ON restaurants BEGIN
    INSERT INTO catalog_touched VALUES ('restaurant', NEW.id);
END;
CREATE TRIGGER restaurant_updated AFTER UPDATE ON restaurants BEGIN
    INSERT INTO catalog_touched SELECT 'restaurant', OLD.id UNION SELECT 'restaurant', NEW.id;
END;
CREATE TRIGGER restaurant_deleted AFTER DELETE ON restaurants BEGIN
    INSERT INTO catalog_touched VALUES ('restaurant', OLD.id);
END;

CREATE TRIGGER zone_inserted AFTER INSERT ON zones BEGIN
    INSERT INTO catalog_touched VALUES ('zone', NEW.id);
END;
CREATE TRIGGER zone_updated AFTER UPDATE ON zones BEGIN
    INSERT INTO catalog_touched SELECT 'zone', OLD.id UNION SELECT 'zone', NEW.id;
END;
CREATE TRIGGER zone_deleted AFTER DELETE ON zones BEGIN
    INSERT INTO catalog_touched VALUES ('zone', OLD.id);
END;
