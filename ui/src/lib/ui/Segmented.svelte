<script lang="ts" generics="T">
  interface Props {
    label: string
    options: readonly { value: T; label: string }[]
    value: T
    onchange: (value: T) => unknown
    /** Options that do not fit go on another line, where otherwise they scroll. */
    wrap?: boolean
  }

  const { label, options, value, onchange, wrap }: Props = $props()
</script>

<div role="group" aria-label={label} style:flex-wrap={wrap ? 'wrap' : undefined}>
  {#each options as option (option.value)}
    <button type="button" aria-pressed={option.value === value} onclick={() => onchange(option.value)}>
      {option.label}
    </button>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    overflow-x: auto;
    border-radius: var(--radius);
    background: var(--fill);
    scrollbar-width: none;
  }
  button {
    flex: 1 0 auto;
    min-width: var(--tap);
    min-height: var(--tap);
    padding: 0 10px;
    border: 3px solid transparent;
    border-radius: var(--radius);
    outline-offset: -2px;
    background-clip: padding-box;
    color: var(--text-3);
    font-size: var(--text-s);
    font-weight: 550;
  }
  [aria-pressed='true'] {
    background-color: light-dark(var(--surface), #3a3a40);
    color: var(--text);
  }
</style>
