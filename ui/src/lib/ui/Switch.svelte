<!-- @component A row with a switch. It moves when `checked` does, so it never shows a change that failed. -->
<script lang="ts">
  interface Props {
    label: string
    hint?: string
    checked: boolean
    disabled?: boolean
    onchange: (checked: boolean) => unknown
  }

  const { label, hint, checked, disabled, onchange }: Props = $props()
  const id = $props.id()
</script>

<button
  type="button"
  role="switch"
  aria-checked={checked}
  aria-labelledby={id}
  aria-describedby={hint && `${id}-hint`}
  {disabled}
  onclick={() => onchange(!checked)}
>
  <span class="text">
    <span {id}>{label}</span>
    {#if hint}<small id="{id}-hint">{hint}</small>{/if}
  </span>
  <span class="track"></span>
</button>

<style>
  button {
    display: flex;
    align-items: center;
    gap: var(--s3);
    width: 100%;
    min-height: 52px;
    padding: 10px var(--row-inset, 0);
    outline-offset: -2px;
    text-align: left;
  }
  button:disabled {
    opacity: 0.5;
  }
  .text {
    display: grid;
    flex: 1;
    overflow-wrap: anywhere;
  }
  small {
    color: var(--text-3);
    font-size: 0.8125rem;
  }
  .track {
    flex: none;
    width: 46px;
    padding: 3px;
    border-radius: 14px;
    background: var(--line-strong);
    transition: background 0.15s;
  }
  .track::after {
    content: '';
    display: block;
    width: 22px;
    height: 22px;
    border-radius: 50%;
    background: var(--surface);
    transition: translate 0.15s var(--ease);
  }
  [aria-checked='true'] .track {
    background: var(--ok);
  }
  [aria-checked='true'] .track::after {
    translate: 18px;
  }
</style>
