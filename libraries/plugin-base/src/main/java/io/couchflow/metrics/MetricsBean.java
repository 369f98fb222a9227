// SPDX-License-Identifier: Apache-2.0
package io.couchflow.metrics;

import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;

/** One group's metrics as a read-only MBean. */
final class MetricsBean implements DynamicMBean {
    /** Kafka quotes by the same rule, so a connector has the same name in its MBeans and in ours. */
    private static final Pattern PLAIN = Pattern.compile("[\\w%. \t-]*");

    private final MetricGroup group;
    private final Function<Metric, Object> values;

    MetricsBean(MetricGroup group, Function<Metric, Object> values) {
        this.group = group;
        this.values = values;
    }

    /** A name that is taken, by a second transform in a chain or by a task that is slow to stop, gets a number. */
    ObjectName register(Map<String, String> tags) throws JMException {
        StringBuilder name = new StringBuilder("couchflow:type=" + group.type());
        tags.forEach((key, value) ->
                name.append("," + key + "=" + (PLAIN.matcher(value).matches() ? value : ObjectName.quote(value))));
        int copy = 1;
        while (true) {
            try {
                return ManagementFactory.getPlatformMBeanServer()
                        .registerMBean(this, new ObjectName(name + (copy == 1 ? "" : ",copy=" + copy)))
                        .getObjectName();
            } catch (InstanceAlreadyExistsException taken) {
                copy++;
            }
        }
    }

    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException {
        return read(name).orElseThrow(() -> new AttributeNotFoundException(name));
    }

    @Override
    public AttributeList getAttributes(String[] names) {
        AttributeList found = new AttributeList();
        for (String name : names) {
            read(name).ifPresent(value -> found.add(new Attribute(name, value)));
        }
        return found;
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        MBeanAttributeInfo[] attributes = group.metrics().stream()
                .map(metric -> new MBeanAttributeInfo(
                        metric.attribute(),
                        values.apply(metric).getClass().getName(),
                        metric.description(),
                        true,
                        false,
                        false))
                .toArray(MBeanAttributeInfo[]::new);
        return new MBeanInfo(MetricsBean.class.getName(), group.type(), attributes, null, null, null);
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException("Metrics are read-only.");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String action, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(new NoSuchMethodException(action));
    }

    private Optional<Object> read(String attribute) {
        return group.metrics().stream()
                .filter(metric -> metric.attribute().equals(attribute))
                .findFirst()
                .map(values);
    }
}
